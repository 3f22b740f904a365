package ui

import "github.com/headroom/headroom/internal/typed"

const timeLayout = typed.TimeLayout

// Forms read numbers and times by the same rules as imported files.
var parseWhole, parseDecimal, parseTime = typed.Whole, typed.Decimal, typed.Time

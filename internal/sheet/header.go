package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([,;\t|])"?[,;\t ]*\n`)

// header is the row that names the columns.
type header struct {
	cells     []string
	row       int
	separator rune
	below     string
}

// findHeader returns the first of the lines that name the most columns, under
// the separator with which it does.
func (f Format) findHeader(text string) (header, error) {
	separators := ",;\t|"
	if declared := separatorLine.FindStringSubmatch(text); declared != nil {
		separators, text = declared[1], text[len(declared[0]):]
	}
	var best header
	most := 0
	for row := 1; row <= maxTitleLines && text != ""; row++ {
		for _, separator := range separators {
			if text[0] == '\n' {
				break
			}
			reader := newReader(text, separator)
			cells, err := reader.Read()
			if known := f.count(cells); err == nil && known > most {
				best, most = header{cells, row, separator, text[reader.InputOffset():]}, known
			}
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	if most == 0 {
		var names []string
		for _, column := range f.Columns {
			names = append(names, column.Name)
		}
		return best, invalid("has no header: a row near its top must name the columns, out of %s", strings.Join(names, ", "))
	}
	for i, cell := range best.cells {
		best.cells[i] = strings.TrimSpace(cell)
	}
	return best, nil
}

// count returns how many different columns the cells name.
func (f Format) count(cells []string) int {
	named := map[string]bool{}
	for _, cell := range cells {
		if name := f.columnOf(cell); name != "" {
			named[name] = true
		}
	}
	return len(named)
}

var (
	remark = regexp.MustCompile(`\s[(\[].*[)\]]\W*$`)
	// harmless matches the folded remarks that leave a column's meaning as it is.
	harmless = regexp.MustCompile(`^((in)?units?|each|optional|required|yesno|yn|truefalse|(yyyymmdd|ddmmyyyy|mmddyyyy)(t?hhmm(ss)?)?)$`)
)

// columnOf returns the name of the column that a header stands for, or "". A
// harmless remark such as "(units)" may be dropped. Any other, such as "(hashed)"
// or "(last month)", is part of the name.
func (f Format) columnOf(header string) string {
	readings := []string{fold(header)}
	if harmless.MatchString(fold(remark.FindString(header))) {
		readings = append(readings, fold(remark.ReplaceAllString(header, "")))
	}
	for _, folded := range readings {
		same := func(name string) bool { return fold(name) == folded }
		for _, column := range f.Columns {
			if same(column.Name) || slices.ContainsFunc(column.Also, same) {
				return column.Name
			}
		}
	}
	return ""
}

// fold keeps letters, digits, and the signs that say what a number measures.
func fold(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' || unicode.Is(unicode.Sc, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

func (f Format) newSheet(h header) (*Sheet, error) {
	s := &Sheet{places: map[string]int{}, Ignored: []string{}, Problems: Problems{Labels: map[string]string{}}}
	for i, cell := range h.cells {
		name := f.columnOf(cell)
		switch first, twice := s.places[name]; {
		case twice:
			return nil, invalid("has two columns for %s, %s and %s; remove or rename one", name, letters(first), letters(i))
		case name != "":
			s.places[name], s.Problems.Labels[name] = i, letters(i)+" ("+name+")"
		case cell != "":
			s.Ignored = append(s.Ignored, cell)
		}
	}
	for _, cell := range s.Ignored {
		if name := f.columnOf(remark.ReplaceAllString(cell, "")); name != "" && !s.Has(name) {
			return nil, invalid("has a column %q, whose remark may change what it means; name it %s to read it as that, or remove it", cell, name)
		}
	}
	for _, column := range f.Columns {
		if column.Required && !s.Has(column.Name) {
			return nil, invalid("has no column %s in its header, row %d", column.Name, h.row)
		}
	}
	return s, nil
}

// Has reports whether the file has the column.
func (s *Sheet) Has(column string) bool {
	_, ok := s.places[column]
	return ok
}

// letters names a column as a spreadsheet does: 0 is A, and 26 is AA.
func letters(i int) string {
	const alphabet = 26
	if i < alphabet {
		return string(rune('A' + i))
	}
	return letters(i/alphabet-1) + letters(i%alphabet)
}

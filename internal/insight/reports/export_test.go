package reports

// LimitRows lowers MaxRows.
func (s *Service) LimitRows(most int) { s.maxRows = most }

package source

// PosAt is the inverse of Position. A line or a column beyond the last gives the end of the file or line.
func (f *File) PosAt(line, column int) Pos {
	starts := f.lines()
	if line > len(starts) {
		return f.Pos(len(f.Text))
	}
	line = max(line, 1)
	start, text := int(starts[line-1]), f.Line(line)
	for offset := range text {
		if column--; column <= 0 {
			return f.Pos(start + offset)
		}
	}
	return f.Pos(start + len(text))
}

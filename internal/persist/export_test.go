package persist

const HungAfter = hungAfter

var ErrBadBuild = errBadBuild

func (f *Flusher) SetPreviousSaves(n int) { f.options.PreviousSaves = n }

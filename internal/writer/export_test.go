package writer

// OnStep has f called between the steps of every write.
func (w *Writer) OnStep(f func()) { w.reached = f }

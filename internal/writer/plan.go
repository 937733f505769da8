package writer

type draft struct{}

func (File) plan(*draft, Target) (Result, error)    { return Result{}, nil }
func (Remove) plan(*draft, Target) (Result, error)  { return Result{}, nil }
func (Rewrite) plan(*draft, Target) (Result, error) { return Result{}, nil }
func (Part) plan(*draft, Target) (Result, error)    { return Result{}, nil }

package runner

// On Windows a program inherits no limits. The size of its stack is set when it is linked.

func (Limits) setInherited()              {}
func (Limits) inheritedCaveats() []string { return nil }

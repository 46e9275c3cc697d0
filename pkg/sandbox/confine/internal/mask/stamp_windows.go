package mask

// stampOf is never reached, as no level here searches the roots.
func stampOf(string) stamp { return stamp{} }

package toolchain

// loginEnv is empty, since Windows gives every program the user's environment.
func loginEnv() []string { return nil }

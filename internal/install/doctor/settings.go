package doctor

// Settings reports what is wrong with the settings in file or in the environment: the
// faults, which stop the daemon, and the variables that it ignores.
func Settings(file string, faults, ignored []string) Source {
	s := Source{Name: "settings", Label: "Settings", Found: true, Home: file, Skipped: []Skip{}}
	for _, fault := range faults {
		s.Checks = append(s.Checks, Check{Name: "Fault", State: Broken, Detail: fault, Fix: `correct it, or "whowaits serve" will not start`})
	}
	for _, variable := range ignored {
		s.Checks = append(s.Checks, Check{Name: "Environment", State: Attention, Detail: variable, Fix: "correct or unset it, unless another program reads it"})
	}
	return s
}

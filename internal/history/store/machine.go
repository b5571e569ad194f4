package store

import "whowaits/internal/session"

// machineSet holds the ids of the machines that a filter names. nil admits all.
type machineSet []string

// machinesNamed returns those with this id or name, which several may share. An
// empty name gives nil.
func (t *tx) machinesNamed(name string) (machineSet, error) {
	if name == "" {
		return nil, nil
	}
	ids, err := selectAll[string](t, `SELECT id FROM machines WHERE id = ? OR name = ? ORDER BY id`, name, name)
	return append(machineSet{}, ids...), err
}

// narrow adds to c that a column holds one of m.
func (m machineSet) narrow(c conditions, column string) conditions {
	switch {
	case m == nil:
		return c
	case len(m) == 0:
		return c.and(`1 = 0`)
	default:
		list, args := listOf(m)
		return c.and(column+` IN `+list, args...)
	}
}

// otherHolder returns another machine that has a session's transcript and does not
// keep it out, or the zero Machine.
func (t *tx) otherHolder(id string) (m session.Machine) {
	t.scan(`
		SELECT m.id, m.name FROM files f JOIN machines m ON m.id = f.machine
		WHERE f.stream = ? AND f.machine <> ? AND NOT EXISTS (SELECT 1 FROM tombstones x WHERE x.id = f.stream AND x.machine = f.machine)
		ORDER BY m.id`, []any{id, t.machine.ID}, &m.ID, &m.Name)
	return m
}

// otherKeeper returns the machine that keeps r if this one does not, or the zero Machine.
func (t *tx) otherKeeper(r *row) session.Machine {
	if r.Machine.ID != t.machine.ID {
		return r.Machine
	}
	return t.otherHolder(r.ID)
}

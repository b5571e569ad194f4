package store

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
)

// scanRow does for a row of pgx what sql.Rows.Scan does.
func scanRow(row, dest []any) error {
	if len(row) != len(dest) {
		return fmt.Errorf("a row has %d columns, and not %d", len(row), len(dest))
	}
	for i := range row {
		value, err := driver.DefaultParameterConverter.ConvertValue(row[i])
		if err == nil {
			err = assign(dest[i], value)
		}
		if err != nil {
			return fmt.Errorf("column %d: %w", i+1, err)
		}
	}
	return nil
}

func assign(dest any, value driver.Value) error {
	switch d := dest.(type) {
	case sql.Scanner:
		return d.Scan(value)
	case *any:
		*d = value
		return nil
	}
	to := reflect.ValueOf(dest).Elem()
	switch kind := to.Kind(); {
	case value == nil && (kind == reflect.Pointer || kind == reflect.Slice):
		to.SetZero()
		return nil
	case value == nil:
		return errors.New("it is NULL")
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Interface(), value)
	case kind == reflect.Slice:
		data, err := converted[[]byte](value)
		to.SetBytes(data)
		return err
	case kind == reflect.String:
		text, err := converted[string](value)
		to.SetString(text)
		return err
	case kind == reflect.Bool:
		truth, err := converted[bool](value)
		to.SetBool(truth)
		return err
	case to.CanFloat():
		x, err := converted[float64](value)
		to.SetFloat(x)
		return err
	}
	n, err := converted[int64](value)
	switch {
	case err != nil:
		return err
	case to.CanInt() && !to.OverflowInt(n):
		to.SetInt(n)
	case to.CanUint() && n >= 0 && !to.OverflowUint(uint64(n)):
		to.SetUint(uint64(n))
	default:
		return fmt.Errorf("%d does not fit in %s", n, to.Type())
	}
	return nil
}

// converted returns a value as a T, by the rules of database/sql.
func converted[T any](value driver.Value) (T, error) {
	if same, ok := value.(T); ok {
		return same, nil
	}
	var n sql.Null[T]
	err := n.Scan(value)
	return n.V, err
}

// Package awake keeps the machine from going to sleep. A hold never outlives
// the process that took it, even one that is killed, and leaves no process.
package awake

// Hold keeps the machine awake until release is called, which may be done more
// than once. Why is shown to the user where the system can. The error is one
// clause saying why a hold is not possible; release is then a no-op.
func Hold(why string) (release func(), err error) {
	if release, err = hold(why); err != nil {
		return func() {}, err
	}
	return release, nil
}

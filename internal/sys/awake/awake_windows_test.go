package awake

import "testing"

func TestAHoldIsGrantedAndReleasedOnce(t *testing.T) {
	release, err := Hold("a test")
	if err != nil {
		t.Fatal(err)
	}
	release()
	release()
}

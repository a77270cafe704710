package layout

import "fmt"

// KattisNames returns the names of a test's files in a Kattis package. Test 1 is the sample.
func KattisNames(test int) (input, answer string) {
	// The leading zero keeps the order, because these judges sort tests by name.
	stem := fmt.Sprintf("data/secret/%02d", test)
	if test == 1 {
		stem = "data/sample/01"
	}
	return stem + ".in", stem + ".ans"
}

package limit

import "math"

func connectionsAllowed() int { return math.MaxInt }

package demo

// Play lets a test send the traffic of one second without waiting for it.
var Play = (*Demo).play

package archive

// limitMemory does nothing. Windows refuses by itself to commit memory that it does not have.
func limitMemory(uint64) {}

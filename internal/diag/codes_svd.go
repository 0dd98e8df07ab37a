package diag

// What `secc device import` reports.
const (
	InvalidSVD     ID = "B5500"
	FlawedSVD      ID = "B5501"
	SVDLacksFact   ID = "B5502"
	SVDLimit       ID = "B5503"
	ImportConflict ID = "B5504"
	ImportCaveat   ID = "B5505"
)

func svdDefinitions() []Definition {
	return []Definition{
		{InvalidSVD, "svd.invalid-file", Error, "The file cannot be read as a CMSIS-SVD description of a device."},
		{FlawedSVD, "svd.flawed-item", Warning, "An item of an SVD file is wrong, or cannot be said in Sec, so the import leaves it out or renames it."},
		{SVDLacksFact, "svd.missing-fact", Error, "A device file needs a fact that the SVD file lacks and no flag gives."},
		{SVDLimit, "svd.limit-exceeded", Error, "An SVD file is larger, deeper or more repetitive than the importer accepts."},
		{ImportConflict, "svd.import-conflict", Error, "The import would replace a file that it did not write, or that has been edited, so it changed nothing."},
		{ImportCaveat, "svd.assumed-fact", Warning, "The device file rests on an assumption, or on a flag that contradicts the SVD file."},
	}
}

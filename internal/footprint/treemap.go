package footprint

// A box is a rectangle.
type box struct{ X, Y, Width, Height float64 }

// squarify divides a box among weights, which are positive and descend, into boxes as near to squares
// as it can: it fills rows along the shorter side for as long as that improves the row's worst shape
// (Bruls, Huizing and van Wijk, "Squarified Treemaps").
func squarify(weights []float64, free box) []box {
	boxes := make([]box, 0, len(weights))
	left := make([]float64, len(weights)+1) // the sum from each on
	for i := len(weights) - 1; i >= 0; i-- {
		left[i] = left[i+1] + weights[i]
	}
	for first := 0; first < len(weights); {
		short, long := min(free.Width, free.Height), max(free.Width, free.Height)
		worstShape := func(last int, sum float64) float64 {
			thickness := long * sum / left[first]
			return max(short*weights[first]/sum/thickness, thickness*sum/(short*weights[last]))
		}
		last, sum := first, weights[first]
		for last+1 < len(weights) && worstShape(last+1, sum+weights[last+1]) <= worstShape(last, sum) {
			last, sum = last+1, sum+weights[last+1]
		}
		thickness, along, isColumn := long*sum/left[first], 0.0, free.Width >= free.Height
		for _, weight := range weights[first : last+1] {
			length := short * weight / sum
			if isColumn {
				boxes = append(boxes, box{free.X, free.Y + along, thickness, length})
			} else {
				boxes = append(boxes, box{free.X + along, free.Y, length, thickness})
			}
			along += length
		}
		if first = last + 1; isColumn {
			free.X, free.Width = free.X+thickness, free.Width-thickness
		} else {
			free.Y, free.Height = free.Y+thickness, free.Height-thickness
		}
	}
	return boxes
}

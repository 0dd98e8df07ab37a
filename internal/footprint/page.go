package footprint

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strconv"
	"strings"
)

//go:embed page.html
var pageText string

// A tile is a box of a treemap, in percent of the one around it.
type tile struct {
	Box         box
	Name, Label string
	Bytes       uint64
	Hue         int
	IsLabelled  bool // it is large enough for text
	HasSize     bool // and for a second line
	Tiles       []tile
}

type treemap struct {
	Title  string
	Height int // for a width of pageWidth
	Tiles  []tile
}

type step struct {
	Frame
	Depth        uint64
	Start, Share float64 // in percent of the need
}

type page struct {
	*Report
	Title, Unmeasured string
	Gauges            []gauge
	Maps              []treemap
	Steps             []step
	Modules           []item
	Hues              map[string]int
}

// The sizes, in pixels, for which treemaps are laid out. They scale with the page.
const (
	pageWidth              = 1120
	headingHeight          = 22
	labelWidth, textHeight = 44, 20
)

// Page returns the report as an HTML page with no script, which needs no other file.
func (r *Report) Page(title string) ([]byte, error) {
	p := page{Report: r, Title: title, Unmeasured: unmeasured, Gauges: r.gauges(), Modules: r.modules(), Hues: map[string]int{}}
	for i, module := range p.Modules {
		const firstHue, goldenAngle = 215, 137
		p.Hues[module.Name] = (firstHue + i*goldenAngle) % 360
	}
	p.addMap("Flash", 440, func(i item) uint64 { return i.Flash })
	p.addMap("RAM", 170, func(i item) uint64 { return i.RAM })
	if r.Stack != nil {
		var depth uint64
		for _, frame := range r.Stack.Path {
			p.Steps = append(p.Steps, step{frame, depth + frame.Bytes, share(depth, r.Stack.Need), share(frame.Bytes, r.Stack.Need)})
			depth += frame.Bytes
		}
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"number": grouped, "percent": percent}).Parse(pageText)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = layout.Execute(&text, p)
	return text.Bytes(), err
}

func (p *page) addMap(title string, height int, size func(item) uint64) {
	if tiles := p.tiles(p.modules(), "", size, pageWidth, float64(height)); len(tiles) > 0 {
		p.Maps = append(p.Maps, treemap{title, height, tiles})
	}
}

// tiles lays out the modules, or the parts of one, in an area of some pixels.
func (p *page) tiles(items []item, module string, size func(item) uint64, width, height float64) (tiles []tile) {
	items = slices.DeleteFunc(items, func(i item) bool { return size(i) == 0 })
	sortItems(items, size)
	weights := make([]float64, len(items))
	for i := range items {
		weights[i] = float64(size(items[i]))
	}
	for i, at := range squarify(weights, box{0, 0, width, height}) {
		name := items[i].Name
		t := tile{
			Box:  box{100 * at.X / width, 100 * at.Y / height, 100 * at.Width / width, 100 * at.Height / height},
			Name: name, Label: strings.Replace(name, module+".", "", min(len(module), 1)), Bytes: size(items[i]), Hue: p.Hues[name],
			IsLabelled: at.Width >= labelWidth && at.Height >= textHeight, HasSize: at.Width >= labelWidth && at.Height >= 2*textHeight,
		}
		if module == "" {
			if t.IsLabelled = t.IsLabelled && at.Height >= 2*headingHeight; t.IsLabelled {
				at.Height -= headingHeight
			}
			t.Tiles = p.tiles(items[i].Items, name, size, at.Width, at.Height)
		}
		tiles = append(tiles, t)
	}
	return tiles
}

func grouped(number uint64) string {
	digits := strconv.FormatUint(number, 10)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func percent(share float64) string { return strconv.FormatFloat(share, 'f', 2, 64) + "%" }

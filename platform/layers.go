package platform

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
)

// Layers returns the folders of the run time that apply, most general first.
//
// A platform that lacks an operating system, or whose system has no layers yet, borrows those of
// Linux. They give the hosted modules their declarations, and Require keeps their code from running.
func (p *Plan) Layers() []string { return slices.Clone(p.layers) }

// OwnLayers is Layers without the borrowed ones.
func (p *Plan) OwnLayers() []string { return slices.Concat(p.layers[:1], p.layers[1+p.standIns:]) }

// StandIn returns the plan whose instructions the borrowed layers are written in.
func (p *Plan) StandIn() *Plan {
	if !p.IsVirtual() {
		return p
	}
	standIn, _ := resolve(Request{Target: builtIn().platforms[p.name].standIn}, host{})
	return standIn
}

// resolveLayers orders the sources: portable, the OS, the architecture, and last the device.
func (r *resolver) resolveLayers() {
	p, from := r.plan, r.byPlatform()
	own := append(slices.Clone(r.systems[p.os].layers), p.name)
	if p.IsVirtual() {
		own = p.traits.layers
	} else if libc := r.systems[p.os].libc; p.profile.Backend == CBackend && libc != "" {
		own = slices.Concat(own, p.traits.layers, []string{libc})
	}
	var borrowed []string
	if standIn := r.platforms[p.name].standIn; standIn != "" {
		os, _, _ := strings.Cut(standIn, "-")
		borrowed = append(slices.Clone(r.systems[os].layers), standIn)
	}
	if p.isFirmware { // whose own layer says where the region is
		own = slices.Concat([]string{"region-heap"}, own, r.firmwareLayers())
	} else if p.allocation == regionHeap {
		own = append(own, "region-heap")
	}
	p.layers, p.standIns = slices.Concat([]string{"portable"}, borrowed, own), len(borrowed)
	if device := p.device; device != nil {
		from = device.origin("layers")
		for _, layer := range slices.Backward(device.Layers) {
			if slices.Contains(p.layers, layer) {
				r.problems.Errorf(diag.RegistryDefinition, from.at, "the layer `%s` of device %s ties with the platform's layer of that name", layer, device.Name)
			}
			p.layers = append(p.layers, layer)
		}
	}
	r.recordAs("layers", join(p.OwnLayers()), from, derivedFact)
}

// firmwareLayers returns the layers of the processor's family, of its interrupt controller and of the console.
func (r *resolver) firmwareLayers() []string {
	layers, device := []string{r.cpu().family}, r.plan.device
	if device == nil {
		return layers
	}
	layers = append(layers, r.plan.cpuFamily.layers...)
	if device.Console != nil {
		layers = append(layers, r.root.Get("console").Get(device.Console.Kind).Get("layers").Texts()...)
	}
	return layers
}

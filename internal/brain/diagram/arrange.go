package diagram

import (
	"math/rand/v2"
	"slices"
)

// A canvas cannot bend an edge around a card, so the usual dummy nodes are of
// no use. Instead the cards move along their layers, on a grid of half cards,
// until the straight edges are clear of them and of each other.
const (
	slotsPerCard = 2
	attempts     = 6
	movesPerNode = 250

	hiddenCost   = 150 // an edge that runs under a card
	labelCost    = 40  // two labels in one place
	crossingCost = 14
)

type link struct {
	from, to int
	labelled bool
}

// grid is one arrangement in the making. All its sums are whole numbers, so
// that every processor arrives at the same one.
type grid struct {
	layers [][]int
	layer  []int // of each node
	slot   []int
	links  []link
	width  int // in slots
}

// arrange returns the slot of each node, by simulated annealing from a fixed seed.
func arrange(d *Diagram, layers [][]int) []int {
	g := &grid{layers: layers, layer: make([]int, len(d.Nodes)), slot: make([]int, len(d.Nodes))}
	for l, layer := range layers {
		g.width = max(g.width, (len(layer)+2)*slotsPerCard-1)
		for _, node := range layer {
			g.layer[node] = l
		}
	}
	for _, e := range d.Edges {
		g.links = append(g.links, link{d.index(e.From), d.index(e.To), e.Label != ""})
	}
	var best []int
	lowest := 0
	for seed := range uint64(attempts) {
		if cost := g.anneal(rand.New(rand.NewPCG(seed, 0))); best == nil || cost < lowest { //nolint:gosec // a fixed sequence is the point
			best, lowest = slices.Clone(g.slot), cost
		}
	}
	return best
}

func (g *grid) anneal(random *rand.Rand) int {
	for _, layer := range g.layers {
		for i, node := range layer {
			g.slot[node] = (g.width+1)/2 + (2*i-len(layer))*slotsPerCard/2
		}
	}
	cost, moves := g.cost(), movesPerNode*len(g.slot)
	before := make([]int, len(g.slot))
	for left := moves; left > 0; left-- {
		copy(before, g.slot)
		if g.move(random.IntN(len(g.slot)), random.IntN(g.width)) {
			tolerance := 2 * labelCost * left * left / moves / moves
			if next := g.cost(); next <= cost+random.IntN(tolerance+1) {
				cost = next
				continue
			}
		}
		copy(g.slot, before)
	}
	return cost
}

// move takes a node to a slot, or swaps it with a node that is in the way.
func (g *grid) move(node, slot int) bool {
	for _, other := range g.layers[g.layer[node]] {
		if other != node && abs(g.slot[other]-slot) < slotsPerCard {
			g.slot[node], g.slot[other] = g.slot[other], g.slot[node]
			return true
		}
	}
	slot, g.slot[node] = g.slot[node], slot
	return slot != g.slot[node]
}

// fine is how many parts a slot has, for places between the slots.
const fine = 60

// at is where a link is at a depth. A layer's cards lie from depth 2l to 2l+1.
func (g *grid) at(l link, depth int) int {
	start, end := 2*g.layer[l.from]+1, 2*g.layer[l.to]
	return g.slot[l.from]*fine + (g.slot[l.to]-g.slot[l.from])*fine*(depth-start)/(end-start)
}

func (g *grid) cost() (cost int) {
	for _, slot := range g.slot {
		cost += abs(2*slot+1-g.width) / 3
	}
	for i, a := range g.links {
		length := g.slot[a.from] - g.slot[a.to]
		cost += abs(length) + length*length/4 + hiddenCost*g.hidden(a)
		for _, b := range g.links[:i] {
			cost += g.conflict(a, b)
		}
	}
	return cost
}

// hidden counts the cards that a link runs under.
func (g *grid) hidden(l link) (cards int) {
	for layer := g.layer[l.from] + 1; layer < g.layer[l.to]; layer++ {
		enters, leaves := g.at(l, 2*layer), g.at(l, 2*layer+1)
		if layer == g.layer[l.from]+1 { // an edge is drawn as a curve, which starts and ends straight
			enters = (enters + 3*g.slot[l.from]*fine) / 4
		}
		if layer == g.layer[l.to]-1 {
			leaves = (leaves + 3*g.slot[l.to]*fine) / 4
		}
		for _, node := range g.layers[layer] {
			if centre := g.slot[node] * fine; min(enters, leaves) <= centre+fine && max(enters, leaves) >= centre-fine {
				cards++
			}
		}
	}
	return cards
}

func (g *grid) conflict(a, b link) (cost int) {
	first, last := max(g.layer[a.from], g.layer[b.from]), min(g.layer[a.to], g.layer[b.to])
	if first >= last {
		return 0
	}
	if a.labelled && b.labelled && g.layer[a.from]+g.layer[a.to] == g.layer[b.from]+g.layer[b.to] && abs(g.slot[a.from]+g.slot[a.to]-g.slot[b.from]-g.slot[b.to]) < slotsPerCard {
		cost += labelCost
	}
	if a.from != b.from && a.to != b.to && (g.at(a, 2*first+1)-g.at(b, 2*first+1))*(g.at(a, 2*last)-g.at(b, 2*last)) <= 0 {
		cost += crossingCost
	}
	return cost
}

func abs(n int) int { return max(n, -n) }

package main

import (
	"math"

	"clhost/builtins/precise"
)

type num = precise.Num

const (
	workingBits = 256
	// samples is even, so that no node is the middle of an interval, where targets are often 0/0.
	samples = 96
	// reweightings is how many rounds of Lawson's algorithm lead from least squares towards minimax.
	reweightings = 8
)

// sample is a point to fit. An error there, times weight, is the relative error of the function served.
type sample struct {
	x, y   num
	weight float64
}

// fit returns the coefficients, lowest first, of the shortest polynomial whose
// weighted error is at most tolerance, rounded to so many bits, and that error.
func fit(t target, tolerance float64, bits uint) ([]float64, float64) {
	points := make([]sample, samples)
	for i := range points {
		// Chebyshev nodes, snapped to a grid so that every machine's cosine gives the same.
		node := math.Round(math.Cos(math.Pi*(float64(i)+0.5)/samples)*0x1p24) / 0x1p24
		x := precise.New(t.high, workingBits).Plus(-t.low).Times((node + 1) / 2).Plus(t.low)
		y, weight := t.at(x)
		points[i] = sample{x, y, math.Abs(weight.Float64())}
	}
	terms := 1
	emphasis, worst := lawson(points, terms)
	for worst > tolerance {
		terms++
		emphasis, worst = lawson(points, terms)
	}
	// Round one coefficient at a time, and let the higher ones make up for it.
	coefficients := make([]float64, terms)
	for k := range coefficients {
		coefficients[k] = leastSquares(points, emphasis, terms-k)[0].WithBits(bits).Float64()
		for i, p := range points {
			points[i] = sample{p.x, p.y.Plus(-coefficients[k]).Div(p.x), p.weight * math.Abs(p.x.Float64())}
		}
	}
	worst = 0
	for _, p := range points {
		worst = max(worst, math.Abs(p.y.Float64())*p.weight)
	}
	return coefficients, worst
}

// lawson returns the emphasis on each point under which least squares is nearly minimax, and the worst error.
func lawson(points []sample, terms int) (emphasis []float64, worst float64) {
	emphasis = make([]float64, len(points))
	errors := make([]float64, len(points))
	for i := range points {
		emphasis[i], errors[i] = 1, 1
	}
	worst = 1
	for range reweightings {
		for i := range emphasis {
			emphasis[i] *= errors[i] / worst
		}
		coefficients := leastSquares(points, emphasis, terms)
		worst = 0
		for i, p := range points {
			y := coefficients[terms-1]
			for k := terms - 2; k >= 0; k-- {
				y = y.Mul(p.x).Add(coefficients[k])
			}
			errors[i] = math.Abs(y.Sub(p.y).Float64()) * p.weight
			worst = max(worst, errors[i])
		}
	}
	return emphasis, worst
}

// leastSquares solves the normal equations by Gauss-Jordan elimination.
func leastSquares(points []sample, emphasis []float64, terms int) []num {
	moments, right := zeros(2*terms-1), zeros(terms)
	for i, p := range points {
		power := p.x.Of(emphasis[i]).Times(p.weight).Times(p.weight)
		for k := range moments {
			moments[k] = moments[k].Add(power)
			if k < terms {
				right[k] = right[k].Add(power.Mul(p.y))
			}
			power = power.Mul(p.x)
		}
	}
	rows := make([][]num, terms)
	for i := range rows {
		rows[i] = append(append([]num(nil), moments[i:i+terms]...), right[i])
	}
	for i, pivot := range rows {
		for j, row := range rows {
			if j == i {
				continue
			}
			factor := row[i].Div(pivot[i])
			for k := i; k <= terms; k++ {
				row[k] = row[k].Sub(factor.Mul(pivot[k]))
			}
		}
	}
	for i, row := range rows {
		right[i] = row[terms].Div(row[i])
	}
	return right
}

func zeros(n int) []num {
	list := make([]num, n)
	for i := range list {
		list[i] = precise.New(0, workingBits)
	}
	return list
}

// Two goroutines wait in the same code of the runtime. Then a stack grows, and a panic is recovered.
package main

var sink int

//go:noinline
func checkpoint() { sink++ }

// Its name ends like that of a C function's cold part.
//
//go:noinline
func cold() { checkpoint() }

//go:noinline
func deep(depth int) int {
	var pad [200]int
	pad[depth] = depth
	if depth == 0 {
		checkpoint()
		return 0
	}
	return deep(depth-1) + pad[depth*7]
}

//go:noinline
func ping(in, out chan int) {
	for value := range in {
		checkpoint()
		out <- value
	}
}

//go:noinline
func pong(out, in chan int) {
	for i := 0; i < 50; i++ {
		out <- i
		checkpoint()
		<-in
	}
}

//go:noinline
func fail() {
	defer func() { recover() }()
	panic("on purpose")
}

func main() {
	there, back := make(chan int), make(chan int)
	go ping(there, back)
	pong(there, back)
	sink += deep(20)
	fail()
	cold()
}

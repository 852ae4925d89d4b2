(* Of six frames of walk, the third has the handler, and calls checkpoint. *)
exception Stop

let sink = ref 0
let[@inline never] checkpoint () = incr sink

let[@inline never] rec walk depth =
  if depth = 0 then raise Stop
  else if depth = 3 then (
    let result = try walk (depth - 1) with Stop -> 0 in
    checkpoint ();
    result + 1)
  else 1 + walk (depth - 1)

let () =
  for _ = 1 to 20 do
    ignore (walk 5)
  done

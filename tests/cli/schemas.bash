# Validates JSON output against man/schemas. Load it after common.

# The schema for a list of lines of one format, made to refuse members that it does not name.
strict_schema() {
	jq -s '{"$schema": .[0]["$schema"], "$defs": .[0]["$defs"], items: (.[1] | del(.["$schema"]))}
		| walk(if type != "object" then .
		       elif has("$ref") then .["$ref"] |= ltrimstr("common.json")
		       elif has("properties") then {additionalProperties: false} + .
		       else . end)
		# One alternative for each type of line, so that an error names the member at fault.
		| if .items.oneOf then .items = {
			anyOf: [.items.oneOf[] | {required: ["type"], properties: {type: .properties.type}}],
			allOf: [.items.oneOf[] | {if: {properties: {type: .properties.type}}, then: .}]}
		  elif .items.anyOf then .items = {if: {required: ["error"]}, then: .items.anyOf[1], else: .items.anyOf[0]}
		  else . end' "$ROOT"/man/schemas/{common,"$1"}.json
}

jsonschema() {
	python3 -W ignore -m jsonschema --error-format $'{error.json_path}: {error.message:.200}\n' "$@"
}

# Keeps what a command prints, for all_valid. usage: collect FORMAT COMMAND [ARGUMENTS]
collect() {
	env ptdecode "${@:2}" --json -q >output || (($? == 1 || $? == 3))
	[[ -s output ]]
	cat output >>"$1.jsonl"
}

# Validation is slow, so of lines with the same members and types only one is looked at.
all_valid() {
	local lines status=0

	for lines in ./*.jsonl; do
		jq -s 'def shape: if type == "object" then map_values(shape)
				  elif type == "array" then map(shape) | unique else type end;
			def few: if type == "object" then map_values(few)
				 elif type == "array" then unique_by(shape) | map(few) else . end;
			unique_by([.type, .source, .cause, shape]) | map(few)' "$lines" >instance.json
		strict_schema "$(basename "$lines" .jsonl)" >schema.json
		jsonschema -i instance.json schema.json || { echo "in $lines" && status=1; }
	done
	return $status
}

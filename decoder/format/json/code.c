#include "decoder/format/json/code.h"

#include "decoder/image/symbols/function.h"

void code_print_place(struct json *json, struct image *image, uint64_t offset)
{
	uint64_t address;

	json_hex(json, "offset", offset);
	if (image_offset_to_address(image, offset, &address))
		json_hex(json, "address", address);
}

void code_print_function_at(struct json *json, struct image *image, uint64_t offset)
{
	json_string(json, "symbol",
		    image ? function_name(image_function_at(image, offset)) : "[unknown]");
	json_string(json, "dso", image ? image_name(image) : "[unknown]");
	if (image)
		code_print_place(json, image, offset);
}

void code_print_source(struct json *json, struct source_location location)
{
	if (!location.count)
		return;
	json_begin_array(json, "source");
	for (size_t i = 0; i < location.count; i++) {
		json_begin_object(json, NULL);
		json_optional_string(json, "function", location.frames[i].function);
		json_optional_string(json, "file", location.frames[i].file);
		if (location.frames[i].line)
			json_unsigned(json, "line", location.frames[i].line);
		json_end_object(json);
	}
	json_end_array(json);
}

void code_print_instruction(struct json *json, const char *key, struct place place)
{
	json_begin_object(json, key);
	code_print_function_at(json, place.image, place.offset);
	if (!place.image) {
		json_hex(json, "address", place.address);
	} else {
		if (*image_origin(place.image)->build_id)
			json_string(json, "build_id", image_origin(place.image)->build_id);
		code_print_source(json, image_source_at(place.image, place.offset));
	}
	json_end_object(json);
}

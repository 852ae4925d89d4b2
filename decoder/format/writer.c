#include "decoder/format/writer.h"

#include "base/cleanup.h"

static bool deliver(struct writer *writer, const void *bytes, size_t size)
{
	if (size && !writer_has_failed(writer))
		writer->write_failed = !writer->write(writer, bytes, size);
	return !writer_has_failed(writer);
}

bool writer_flush(struct writer *writer)
{
	if (writer->write) {
		deliver(writer, writer->text.data, writer->text.length);
		text_clear(&writer->text);
	}
	return !writer_has_failed(writer);
}

bool writer_write(struct writer *writer, const void *bytes, size_t size)
{
	if (size >= WRITER_BATCH_SIZE / 4 && writer->write)
		return writer_flush(writer) && deliver(writer, bytes, size);
	text_add_bytes(&writer->text, bytes, size);
	return writer_flush_if_full(writer);
}

void writer_warn_sentence(struct writer *writer, struct sentence *message)
{
	if (!writer->warn)
		return;
	if (message->text.failed)
		writer->text.failed = true;
	else
		writer->warn(writer, message);
}

void writer_warn(struct writer *writer, const char *format, ...)
{
	AUTO(sentence_deinit) struct sentence message = { 0 };
	va_list args;

	va_start(args, format);
	sentence_vprintf(&message, format, args);
	va_end(args);
	writer_warn_sentence(writer, &message);
}

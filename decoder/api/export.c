/* Files for other tools. */
#include "decoder/format/export/export.h"

#include "decoder/api/api.h"

struct export_arguments {
	const char *format;
	ptd_write_fn *write;
};

static bool write_bytes(struct writer *writer, const void *bytes, size_t size)
{
	struct question *question = question_of(writer);
	const struct export_arguments *arguments = question->request.arguments;
	struct error err;

	if (!question_flush(question, &err))
		return false;
	if (size && IN_LOCALE(question->callers_locale,
			      arguments->write(question->request.context, bytes, size)))
		question->asker->must_stop = true;
	return !question->asker->must_stop;
}

static bool write_export(struct question *question, struct error *err)
{
	const struct export_arguments *arguments = question->request.arguments;
	struct writer *out = &question->writer;

	if (!arguments->format || !arguments->write)
		return error_set(err, ERROR_ARGUMENT, "no format or no callback is given");
	out->write = write_bytes;

	const struct export_format *format = export_format_named(arguments->format, err);
	bool is_written =
		format &&
		export_write(format, &question->query, &question->settings.export, out, err) &&
		writer_flush(out);

	/* If it is the writer that has failed, this says why. */
	return question_flush(question, err) && is_written;
}

int ptd_export(ptd_query *query, const char *format, ptd_write_fn *write, void *context)
{
	return question_ask(query, (struct request){ write_export, .context = context,
						     .arguments = &(struct export_arguments){
							     format, write } });
}

#include "cmd/export/export.h"

bool export_begin(const struct export_job *job, const struct quality *quality, struct error *err)
{
	return recording_conclude(job->recording, job->out, quality, err);
}

bool export_nothing(const struct export_job *job, const char *what, struct error *err)
{
	const char *name = session_name(job->session);

	if (filter_is_empty(session_filter(job->session)))
		return error_set(
			err,
			"%s: there are no %s to export; 'ptdecode info' shows what was recorded",
			name, what);
	return error_set(err, "%s: no %s pass the filters; 'ptdecode report' shows what there is",
			 name, what);
}

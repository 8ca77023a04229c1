// SPDX-License-Identifier: BSD-2-Clause
#include "exporter/http.h"

#include <errno.h>
#include <limits.h>
#include <microhttpd.h>
#include <sys/param.h>

#include "util/str.h"

#define TEXT_TYPE "text/plain; charset=utf-8"
#define EXPOSITION_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct http {
	struct http_options options;
	struct MHD_Daemon *daemon;
	struct MHD_Connection *clients[HTTP_CONNECTION_LIMIT]; /* the oldest first */
	size_t nr_clients;
	struct error *error; /* from page(); the library has no way to pass it on */
};

static void forget_client(struct http *http, const struct MHD_Connection *connection)
{
	size_t kept = 0;

	for (size_t i = 0; i < http->nr_clients; i++)
		if (http->clients[i] != connection)
			http->clients[kept++] = http->clients[i];
	http->nr_clients = kept;
}

/* The library has no call to close a connection, but does so when its socket ends. */
static void evict_client(struct http *http, struct MHD_Connection *connection)
{
	shutdown(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
		 SHUT_RDWR);
	forget_client(http, connection);
}

static void on_connection(void *context, struct MHD_Connection *connection, void **unused,
			  enum MHD_ConnectionNotificationCode what)
{
	struct http *http = context;

	if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
		forget_client(http, connection);
		return;
	}
	if (http->nr_clients == HTTP_CONNECTION_LIMIT)
		evict_client(http, http->clients[0]);
	http->clients[http->nr_clients++] = connection;
}

/* Takes @body. Each connection has one request, so no body that a client sends is ever read. */
static enum MHD_Result answer(struct MHD_Connection *connection, unsigned int status,
			      const char *type, char *body, size_t len)
{
	struct MHD_Response *response =
		mem_check(MHD_create_response_from_buffer(len, body, MHD_RESPMEM_MUST_FREE));
	enum MHD_Result result;

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result answer_line(struct MHD_Connection *connection, unsigned int status,
				   const char *line)
{
	return answer(connection, status, TEXT_TYPE, str_fmt("%s\n", line), strlen(line) + 1);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *upload, size_t *upload_len, void **state)
{
	struct http *http = context;
	char *page = NULL;
	size_t len = 0;

	if (!str_equal(method, MHD_HTTP_METHOD_GET) && !str_equal(method, MHD_HTTP_METHOD_HEAD))
		return answer_line(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.");
	if (!str_equal(path, "/metrics"))
		return answer_line(connection,
				   str_equal(path, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
				   "hstat-exporter serves /metrics.");
	if (!http->error)
		http->error = http->options.page(http->options.context, &len, &page);
	if (http->error)
		return answer_line(connection, MHD_HTTP_INTERNAL_SERVER_ERROR,
				   "The counters cannot be read.");
	return answer(connection, MHD_HTTP_OK, EXPOSITION_TYPE, page, len);
}

struct error *http_open(const struct http_options *options, int listener, struct http **ret)
{
	scoped_mem struct http *http = mem_new(1, struct http);

	http->options = *options;
	/* The library's own limit leaves room for those that are evicted but not yet closed. */
	/* clang-format off */
	http->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, http,
		MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
		MHD_OPTION_CONNECTION_LIMIT, 2U * HTTP_CONNECTION_LIMIT,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HTTP_REQUEST_LIMIT,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned int)options->client_timeout_s,
		MHD_OPTION_END);
	/* clang-format on */
	if (!http->daemon)
		return error_sys(errno, NULL, "cannot start libmicrohttpd");
	*ret = take_ptr(&http);
	return NULL;
}

void http_close(struct http *http)
{
	if (!http)
		return;
	MHD_stop_daemon(http->daemon);
	error_free(http->error);
	free(http);
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int http_timeout_ms(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG ms;

	return MHD_get_timeout(http->daemon, &ms) == MHD_YES ? (int)MIN(ms, INT_MAX) : -1;
}

struct error *http_service(struct http *http)
{
	if (MHD_run(http->daemon) != MHD_YES)
		return error_sys(errno, NULL, "libmicrohttpd has failed");
	return take_ptr(&http->error);
}

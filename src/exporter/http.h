/* SPDX-License-Identifier: BSD-2-Clause */
/* http.h: serves one page at /metrics from the caller's poll loop. Knows nothing of counters. */
#pragma once

#include "util/error.h"
#include "util/mem.h"

/* A connection past this many evicts the oldest, so idle clients cannot keep a scraper out. */
#define HTTP_CONNECTION_LIMIT 64
/* For a request and the head of its answer together. */
#define HTTP_REQUEST_LIMIT (16 << 10)

struct http_options {
	int client_timeout_s; /* of silence, after which a connection is closed */
	/* The exposition text, which the server frees. An error ends http_service(). */
	must_check struct error *(*page)(void *context, size_t *len, char **ret);
	void *context;
};

struct http;

/* Takes @listener. */
must_check struct error *http_open(const struct http_options *options, int listener,
				   struct http **ret);
void http_close(struct http *http);
DEFINE_SCOPED(http, struct http *, http_close)

/* Call http_service() when the descriptor is readable, or after the timeout unless it is -1. */
int http_fd(const struct http *http);
int http_timeout_ms(const struct http *http);
/* Never waits for a client. */
must_check struct error *http_service(struct http *http);

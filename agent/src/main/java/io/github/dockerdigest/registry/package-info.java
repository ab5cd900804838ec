/**
 * The distribution API. A request passes, in this order, through {@code RemoteRepository} (what to
 * ask, and of which mirror), {@code Endpoint} (the concurrency limit and the scheme), {@code
 * Redirects}, {@code Authorizer}, {@code Retries}, {@code Throttle} and {@code Wire} (TLS, proxy
 * and size limits). {@code Statuses} and {@code NetworkFaults} turn statuses and exceptions into
 * failures.
 */
@NullMarked
package io.github.dockerdigest.registry;

import org.jspecify.annotations.NullMarked;

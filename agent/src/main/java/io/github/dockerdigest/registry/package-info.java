/**
 * A client for the OCI distribution API. A request passes through {@code RemoteRepository}
 * (mirrors), {@code RepositoryClient} (paths and validation), {@code Endpoint} (concurrency limit
 * and scheme), {@code Redirects}, {@code Authorizer}, {@code Retries}, {@code Throttle} and {@code
 * HttpTransport} (TLS, proxy and size limits). {@code StatusErrors} and {@code NetworkErrors} build
 * the error messages.
 */
@NullMarked
package io.github.dockerdigest.registry;

import org.jspecify.annotations.NullMarked;

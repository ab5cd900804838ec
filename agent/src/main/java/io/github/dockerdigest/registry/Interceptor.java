package io.github.dockerdigest.registry;

/**
 * One stage in sending a request. It returns a response of any status, and throws if there is no
 * response.
 */
interface Interceptor {
  Response send(RegistryRequest request);
}

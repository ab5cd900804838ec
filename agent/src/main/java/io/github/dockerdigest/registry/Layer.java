package io.github.dockerdigest.registry;

/** One stage of a request. It returns a reply of any status, or throws where none came. */
interface Layer {
  Reply send(Query query);
}

package io.github.dockerdigest.auth;

/** Credentials and where they came from, such as a file's path or a helper's name. */
public record Login(Credentials credentials, String source) {}

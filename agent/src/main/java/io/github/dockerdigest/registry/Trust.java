package io.github.dockerdigest.registry;

/** What a server must prove before the agent talks to it. */
enum Trust {
  /** HTTPS with a certificate that verifies. */
  VERIFIED,
  /** HTTPS with any certificate. */
  UNVERIFIED,
  /** On this host: HTTP or any certificate will do, but not for its helpers on other hosts. */
  LOOPBACK,
  /** Listed as insecure: HTTP or any certificate will do. */
  INSECURE;

  boolean allowsHttp() {
    return this == LOOPBACK || this == INSECURE;
  }
}

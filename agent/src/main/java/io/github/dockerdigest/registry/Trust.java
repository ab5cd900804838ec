package io.github.dockerdigest.registry;

/** The transport security that is required of a server. */
enum Trust {
  /** HTTPS with a certificate that verifies. */
  VERIFIED,
  /** HTTPS with any certificate. */
  UNVERIFIED,
  /**
   * On this host: HTTP or any certificate is accepted, but not for token services and redirects on
   * other hosts.
   */
  LOOPBACK,
  /** Listed as insecure: HTTP or any certificate is accepted. */
  INSECURE;

  boolean allowsHttp() {
    return this == LOOPBACK || this == INSECURE;
  }
}

package io.github.dockerdigest.registry;

/** The transport security that is required of a server. */
enum Trust {
  /** HTTPS with a certificate that verifies. */
  VERIFIED,
  /** HTTPS with any certificate. */
  UNVERIFIED,
  /**
   * A server on this host: HTTP or any certificate is accepted. That does not extend to a token
   * service or a redirect target on another host.
   */
  LOOPBACK,
  /** Listed as insecure: HTTP or any certificate is accepted. */
  INSECURE;

  boolean allowsHttp() {
    return this == LOOPBACK || this == INSECURE;
  }
}

package io.github.dockerdigest.registry;

/** What a server must prove before the agent talks to it. */
enum Trust {
  /** HTTPS with a certificate that verifies. */
  VERIFIED,
  /** On this host: HTTP will do, and so will any certificate unless certs.d holds a CA for it. */
  LOOPBACK,
  /** Listed as insecure: HTTP or any certificate will do. */
  INSECURE
}

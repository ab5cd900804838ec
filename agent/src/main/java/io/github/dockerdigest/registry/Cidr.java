package io.github.dockerdigest.registry;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Optional;

/** A range of addresses, such as {@code 10.0.0.0/8}. */
record Cidr(InetAddress network, int bits) {
  static Optional<Cidr> parse(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length != 2 || !parts[1].matches("[0-9]{1,3}")) {
      return Optional.empty();
    }
    int bits = Integer.parseInt(parts[1]);
    return Hosts.literal(parts[0])
        .filter(network -> bits <= network.getAddress().length * Byte.SIZE)
        .map(network -> new Cidr(network, bits));
  }

  boolean contains(InetAddress address) {
    return address.getAddress().length == network.getAddress().length
        && prefix(address).equals(prefix(network));
  }

  private BigInteger prefix(InetAddress address) {
    byte[] bytes = address.getAddress();
    return new BigInteger(1, bytes).shiftRight(bytes.length * Byte.SIZE - bits);
  }
}

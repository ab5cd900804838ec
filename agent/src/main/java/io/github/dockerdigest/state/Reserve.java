package io.github.dockerdigest.state;

import java.util.Random;

/**
 * A filler file that reserves disk space. A rollback deletes it, to be able to write its {@link
 * Journal} entry on a full disk.
 */
public final class Reserve {
  private static final String FILE = "reserve";
  private static final int SIZE = 512 << 10;

  private final StateFiles files;

  Reserve(StateFiles files) {
    this.files = files;
  }

  public void fill() {
    if (files.entry(FILE).size() < SIZE) {
      // A file system that compresses would reserve no space for zeros.
      byte[] bytes = new byte[SIZE];
      new Random().nextBytes(bytes);
      files.replace(FILE, bytes, false);
    }
  }

  public void release() {
    files.delete(FILE);
  }
}

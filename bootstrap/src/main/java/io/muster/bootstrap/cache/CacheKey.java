package io.muster.bootstrap.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Names a cache entry after everything that it was made from. */
public final class CacheKey {
  private static final int BYTES = 16;

  private final MessageDigest digest;

  public CacheKey() {
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("this JDK has no SHA-256", e);
    }
  }

  public CacheKey text(String text) {
    digest.update(text.getBytes(UTF_8));
    digest.update((byte) 0);
    return this;
  }

  public CacheKey content(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      in.transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
    }
    return this;
  }

  /** Adds each file's name, size and time of change. */
  public CacheKey stamps(List<Path> files) {
    for (Path path : files) {
      File file = path.toFile();
      text(file.getPath()).text(Long.toString(file.length()));
      text(Long.toString(file.lastModified()));
    }
    return this;
  }

  /** Adds the JDK that runs this code. */
  public CacheKey jdk() {
    return text(System.getProperty("java.vm.version"))
        .stamps(List.of(Path.of(System.getProperty("java.home"), "lib", "modules")));
  }

  public String name() {
    return HexFormat.of().formatHex(digest.digest(), 0, BYTES);
  }
}

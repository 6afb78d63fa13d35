package io.muster.runtime.codec;

import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Turns object graphs into bytes and back. Thread-safe and reentrant.
 *
 * <p>A value is a tag and a body, written with Kryo's streams. The {@link Catalog} says which
 * classes may travel and gives each a {@link Shape}; an {@link Encoder} or {@link Decoder} walks
 * one graph. A Kryo instance is costly to make, so one is made only to run a user's serializer.
 */
public final class ObjectCodec {
  private final List<Registration> registrations;
  private final ClassLoader classLoader;
  private final int maxDepth;
  private volatile @Nullable Catalog catalog;

  public ObjectCodec(List<Registration> registrations, ClassLoader classLoader, int maxDepth) {
    if (maxDepth < 1) {
      throw new IllegalArgumentException("muster.object-depth must be at least 1, not " + maxDepth);
    }
    this.registrations = List.copyOf(registrations);
    this.classLoader = classLoader;
    this.maxDepth = maxDepth;
  }

  /**
   * Encodes a value.
   *
   * @throws IllegalArgumentException if part of it may not travel, or it is cyclic or too deep
   */
  public byte[] encode(@Nullable Object value, Handles handles) {
    return new Encoder(catalog(), handles, maxDepth).encode(value);
  }

  /**
   * Decodes a copy of an encoded value, leaving the bytes as they are.
   *
   * @throws IllegalArgumentException if the bytes are not exactly one value that may travel
   */
  public @Nullable Object decode(byte[] bytes, Handles handles) {
    return new Decoder(catalog(), handles, maxDepth, bytes).decode();
  }

  /** Lists the registrations in order. Codecs with equal fingerprints read each other's bytes. */
  public String fingerprint() {
    StringJoiner text = new StringJoiner(", ", "[", "]");
    for (Registration registration : registrations) {
      String name = registration.type().getName();
      Object serializer = registration.serializer();
      text.add(serializer == null ? name : name + " by " + serializer.getClass().getName());
    }
    return text.toString();
  }

  public ClassLoader classLoader() {
    return classLoader;
  }

  private Catalog catalog() {
    Catalog known = catalog;
    if (known == null) {
      // Catalogs of one codec are interchangeable, so a race here is harmless.
      known = new Catalog(registrations, classLoader);
      catalog = known;
    }
    return known;
  }
}

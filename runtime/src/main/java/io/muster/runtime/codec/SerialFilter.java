package io.muster.runtime.codec;

import java.io.ObjectInputFilter;
import java.util.Objects;

/**
 * Applies the JVM's serial filter when writing as well as when reading, so that the sender refuses
 * what the receiver would.
 */
final class SerialFilter {
  private record FilterQuery(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {}

  private SerialFilter() {}

  /** Throws if the filter rejects the class, or an array of that length unless it is -1. */
  static void check(ValueKryo kryo, Class<?> type, long arrayLength) {
    ObjectInputFilter filter =
        ObjectInputFilter.Config.getSerialFilterFactory()
            .apply(null, ObjectInputFilter.Config.getSerialFilter());
    if (filter == null) {
      return;
    }
    long bytes =
        kryo.input != null ? kryo.input.total() : Objects.requireNonNull(kryo.output).total();
    ObjectInputFilter.Status status =
        filter.checkInput(
            new FilterQuery(
                type, arrayLength, kryo.getDepth(), kryo.references.objects().size(), bytes));
    if (status == null || status == ObjectInputFilter.Status.REJECTED) {
      throw kryo.refusal(
          type.getName()
              + " cannot travel: it has a serial form, and the JVM's serial filter rejects it. Allow"
              + " it in jdk.serialFilter, or register a Kryo serializer for it.");
    }
  }
}

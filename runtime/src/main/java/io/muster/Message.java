package io.muster;

/**
 * A received object or array.
 *
 * @param <T> the object's type
 * @param value a copy of what was sent; null if null was sent
 * @param source the sender's rank
 * @param tag the message's tag
 */
public record Message<T>(T value, int source, int tag) {}

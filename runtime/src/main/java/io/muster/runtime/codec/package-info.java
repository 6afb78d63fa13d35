/**
 * Copies users' objects: it turns an object graph into bytes and back, on top of Kryo, and refuses
 * what it cannot copy faithfully. Messages, tasks and checkpoints all use it. Read {@link
 * ObjectCodec} first. {@link SerializerChoice} says how each class travels.
 *
 * <p>It runs users' serializers and constructors, so it runs without a lock of the runtime, on the
 * thread that sends or asks for the value. {@link ObjectCodec} is thread-safe, and lends each
 * thread a {@link ValueKryo} for one value.
 */
package io.muster.runtime.codec;

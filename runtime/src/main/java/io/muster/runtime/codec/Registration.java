package io.muster.runtime.codec;

import com.esotericsoftware.kryo.Serializer;
import org.jspecify.annotations.Nullable;

/** A class that may travel: by its serializer or, without one, field by field. */
public record Registration(Class<?> type, @Nullable Serializer<?> serializer) {}

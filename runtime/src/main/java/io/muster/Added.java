package io.muster;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a field or a record component that older builds of the program lack, so that its objects
 * still travel between the builds in both directions, and older checkpoints still open.
 *
 * <p>A reader that finds no value for the field gives it what the no-argument constructor does, or
 * else zero or null. A record's constructor gets zero or null. A reader that does not know the
 * field skips it. Any other change to a class's fields is refused, and so is the removal of this
 * annotation: it stays for as long as the field does.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.RECORD_COMPONENT})
public @interface Added {}

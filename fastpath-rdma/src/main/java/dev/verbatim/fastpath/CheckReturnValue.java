package dev.verbatim.fastpath;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Marks a result that must not be ignored. Error Prone knows such an annotation by its simple name. */
@Documented
@Target(ElementType.METHOD)
public @interface CheckReturnValue {}

/**
 * Checks cosign's signatures against the setting {@code verify}. Start at {@code Verifier}. {@code
 * SignatureSearch} finds the documents, {@code Claim} reads them, and {@code Signers} verifies
 * them.
 */
@NullMarked
package io.github.dockerdigest.verify;

import org.jspecify.annotations.NullMarked;

;;; Opens the file, and prints what Emacs shows, as a line of JSON, until it is stopped.  -*- lexical-binding: t; -*-
(require 'jev)
(find-file (pop command-line-args-left))
(jev)
(while t
  (accept-process-output nil 0.1)
  ;; Batch mode has no command loop, to revert the buffer or to start Flymake when idle.
  (unless (verify-visited-file-modtime)
    (revert-buffer t t t))
  (flymake-start)
  (send-string-to-terminal
   (concat (json-serialize
            (list :state (string-trim (or (jev-mode-line) ""))
                  :marked (vconcat (mapcar (lambda (diagnostic) (line-number-at-pos (flymake-diagnostic-beg diagnostic)))
                                           (flymake-diagnostics)))))
           "\n")))

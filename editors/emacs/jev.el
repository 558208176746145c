;;; jev.el --- Show what a coding agent has left unproven  -*- lexical-binding: t; -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "29.1"))

;;; Commentary:

;; `M-x jev' starts jev-server through Eglot.  Flymake marks the changed lines
;; that no passing run covers, and the mode line shows the session's state.

;;; Code:

(require 'eglot)

(defvar jev-command '("jev-server")
  "The server program and its arguments.")

(defclass jev-server (eglot-lsp-server)
  ((state :initform "idle" :accessor jev--state)
   (receipt :initform nil :accessor jev--receipt)))

(cl-defmethod eglot-handle-notification
  ((server jev-server) (_method (eql session/changed)) &key state receipt &allow-other-keys)
  "Keep the STATE of the most recently active session of SERVER.
Show its RECEIPT when that is new."
  (when (and receipt (not (equal receipt (jev--receipt server))))
    (message "jev: %s" receipt))
  (setf (jev--receipt server) receipt)
  (setf (jev--state server) state)
  (force-mode-line-update t))

(defun jev-mode-line ()
  "Return the state of the agent's work, or nil when it has nothing to prove."
  (let ((server (eglot-current-server)))
    (when (and (cl-typep server 'jev-server) (not (equal (jev--state server) "idle")))
      (propertize (format "jev: %s " (jev--state server)) 'help-echo (jev--receipt server)))))

;;;###autoload
(defun jev ()
  "Start jev-server for this project's buffers in the current major mode."
  (interactive)
  (add-to-list 'mode-line-misc-info '(eglot--managed-mode (:eval (jev-mode-line))))
  (let ((eglot-server-programs `((,major-mode jev-server ,@jev-command))))
    (call-interactively #'eglot)))

(provide 'jev)
;;; jev.el ends here

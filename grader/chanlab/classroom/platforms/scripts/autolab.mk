# It always succeeds, or the last line would be the complaint of make.
KIT ?= /opt/chanlab

all:
	@tar -xmf autograde.tar && \
	bash "$(KIT)/run.sh" grade autolab "$$PWD/.course" "$$PWD" @LIMITS@ || { \
		echo; echo "The grader failed. This is not a zero: tell your instructor."; \
		echo '@UNSCORED@'; }

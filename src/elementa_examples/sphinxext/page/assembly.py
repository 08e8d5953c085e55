"""What happens to each page once it has been worked and its text is parsed."""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

from ..running import current_page
from ..site import catalogue, downloads, progress
from . import anatomy, checker, equations, outputs, prose, variants


class AssemblePage(SphinxTransform):
    default_priority = 400

    def apply(self, **kwargs: object) -> None:
        page = current_page(self.env)
        outputs.set_maths(self.document)
        tally = equations.place(self.document, page, self.env)
        prose.check(self.document, page)
        catalogue.register(self.env, self.document, page, tally)
        if top := self.document.next_node(nodes.section):
            anatomy.arrange(top, page)
            downloads.offer(top, page)
            top += [progress.attempt(id=page.program.id)] * bool(page.program.id)
        checker.connect(self.document, page)
        variants.attach(self.document, page)


def setup(app: Sphinx) -> None:
    app.add_transform(AssemblePage)
